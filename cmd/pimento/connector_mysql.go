package main

import _ "pimento/catalog/source/mysql" // registers the connector
