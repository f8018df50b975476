package main

import _ "pimento/catalog/source/s3" // the s3 connector
