package main

import _ "pimento/catalog/source/cdc" // registers the connector
