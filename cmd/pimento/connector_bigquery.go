package main

import _ "pimento/catalog/source/bigquery" // registers the connector
