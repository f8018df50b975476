package duckdb

// DuckDB's module links the TPC-H and TPC-DS generators, which are under the TPC's licence and
// would restrict how Pimento may be passed on. Each is reached only through its describe function,
// so with those defined here the linker leaves both out. DuckDB opens no database after a describe
// function has failed, so these describe a capability that does nothing.

/*
#include <stdint.h>

// Layout 2 of duckdb_extension_descriptor, whose header no Go package exports.
typedef struct {
	uint32_t version;
	void *set_error, *internal;
	const char *name, *extension_version, *api_version;
	void *entry_cpp, *entry_capi_v1, *entry_capi_v2;
	void (*database_callback)(void *);
} descriptor;

static void do_nothing(void *database) {}

static int32_t describe_nothing(descriptor *d, const char *name) {
	d->version = 2;
	d->name = name;
	d->database_callback = do_nothing;
	return 0;
}

int32_t duckdb_extension_tpch_describe(descriptor *d) { return describe_nothing(d, "no_tpch"); }
int32_t duckdb_extension_tpcds_describe(descriptor *d) { return describe_nothing(d, "no_tpcds"); }
*/
import "C"
