package main

import _ "pimento/catalog/source/dynamodb" // registers the connector
