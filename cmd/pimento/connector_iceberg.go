package main

import _ "pimento/catalog/source/iceberg"
