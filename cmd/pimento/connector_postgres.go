package main

import _ "pimento/catalog/source/postgres" // registers the connector
