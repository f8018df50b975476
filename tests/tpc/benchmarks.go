package tpc

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
)

// Benchmark is one of the generator's benchmarks.
type Benchmark struct {
	Title, name string
	// generator returns DuckDB's SQL that makes the tables. Unless queries has them, those come from the extension of its name.
	generator func(scale float64) string
	queries   []string
	// QueryCount is the number of queries, which are numbered from 1.
	QueryCount int
	Tables     []Table
}

// Table is one of a benchmark's tables.
type Table struct {
	Name       string
	PrimaryKey string
}

func call(function string) func(float64) string {
	return func(scale float64) string { return fmt.Sprintf("CALL %s(sf = %g)", function, scale) }
}

var (
	//go:embed web_table.sql
	webTable string
	//go:embed web_queries.sql
	webQueries string
)

// Web is a dashboard's queries on one wide table, of 10M page views for each unit of the scale factor.
var Web = &Benchmark{Title: "Web analytics", name: "web", queries: strings.Split(webQueries, "\n\n"), QueryCount: strings.Count(webQueries, ";\n"),
	Tables: []Table{{"hits", "hit_id"}}, generator: func(scale float64) string { return strings.ReplaceAll(webTable, "$1", strconv.Itoa(int(scale*1e7))) }}

// H is TPC-H.
var H = &Benchmark{Title: "TPC-H", name: "tpch", generator: call("dbgen"), QueryCount: 22, Tables: []Table{
	{"region", "r_regionkey"},
	{"nation", "n_nationkey"},
	{"supplier", "s_suppkey"},
	{"customer", "c_custkey"},
	{"part", "p_partkey"},
	{"partsupp", "ps_partkey, ps_suppkey"},
	{"orders", "o_orderkey"},
	{"lineitem", "l_orderkey, l_linenumber"},
}}

// DS is TPC-DS.
var DS = &Benchmark{Title: "TPC-DS", name: "tpcds", generator: call("dsdgen"), QueryCount: 99, Tables: []Table{
	{"call_center", "cc_call_center_sk"},
	{"catalog_page", "cp_catalog_page_sk"},
	{"catalog_returns", "cr_item_sk, cr_order_number"},
	{"catalog_sales", "cs_item_sk, cs_order_number"},
	{"customer", "c_customer_sk"},
	{"customer_address", "ca_address_sk"},
	{"customer_demographics", "cd_demo_sk"},
	{"date_dim", "d_date_sk"},
	{"household_demographics", "hd_demo_sk"},
	{"income_band", "ib_income_band_sk"},
	{"inventory", "inv_date_sk, inv_item_sk, inv_warehouse_sk"},
	{"item", "i_item_sk"},
	{"promotion", "p_promo_sk"},
	{"reason", "r_reason_sk"},
	{"ship_mode", "sm_ship_mode_sk"},
	{"store", "s_store_sk"},
	{"store_returns", "sr_item_sk, sr_ticket_number"},
	{"store_sales", "ss_item_sk, ss_ticket_number"},
	{"time_dim", "t_time_sk"},
	{"warehouse", "w_warehouse_sk"},
	{"web_page", "wp_web_page_sk"},
	{"web_returns", "wr_item_sk, wr_order_number"},
	{"web_sales", "ws_item_sk, ws_order_number"},
	{"web_site", "web_site_sk"},
}}
