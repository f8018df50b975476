package main

import _ "pimento/catalog/source/s3" // registers the connector
