package main

import _ "pimento/storage/metastore/turso" // registers the engine
