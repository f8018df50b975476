package main

import _ "pimento/storage/objstore/s3store" // Cayenne's files on S3
