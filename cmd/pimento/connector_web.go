package main

import _ "pimento/catalog/source/web" // registers the connector
