package main

import _ "pimento/catalog/source/files/text" // the file connector, with CSV and JSON
