package main

import _ "pimento/catalog/source/web" // the http and https connectors
