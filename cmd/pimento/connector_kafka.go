package main

import _ "pimento/catalog/source/kafka" // registers the connectors kafka and debezium
