package main

import _ "pimento/catalog/source/mongodb" // registers the connector
