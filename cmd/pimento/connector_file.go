package main

import _ "pimento/catalog/source/files" // the file connector
