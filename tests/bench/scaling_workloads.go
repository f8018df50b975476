package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var workloads = []workload{
	{"items", 100_000, listSteps},
	{"columns", 1_600, columnSteps},
	{"tables", 10_000, tableSteps},
	{"partitions by an expression", 10_000, func(n int) []step {
		return partitionSteps(n, step{statements: []string{"CREATE TABLE p (k int, v int) PARTITION BY (k)"}})
	}},
	{"declared partitions", 10_000, func(n int) []step {
		return partitionSteps(n, step{name: "create each", statements: append([]string{"CREATE TABLE p (k int PRIMARY KEY, v int) PARTITION BY RANGE (k)"},
			each(n, "CREATE TABLE p# PARTITION OF p FOR VALUES FROM (#) TO (# + 1)")...)})
	}},
	{"statements in a transaction", 100_000, transactionSteps},
}

// each returns the patterns for each number from 1 to n, which is # in them.
func each(n int, patterns ...string) (texts []string) {
	for i := range n {
		for _, pattern := range patterns {
			texts = append(texts, strings.ReplaceAll(pattern, "#", strconv.Itoa(i+1)))
		}
	}
	return texts
}

func commas(n int, pattern string) string { return strings.Join(each(n, pattern), ", ") }

func atomically(statements []string) []string {
	return slices.Concat([]string{"BEGIN"}, statements, []string{"COMMIT"})
}

// repeat makes a short statement long enough to be measured.
func repeat(count int, statement string) []string { return slices.Repeat([]string{statement}, count) }

func listSteps(n int) []step {
	counting := func(name, condition string) step {
		query := "SELECT count(*) FROM t WHERE " + condition
		return step{name, []string{query}, query, n}
	}
	return []step{
		{statements: []string{"CREATE TABLE t (id int PRIMARY KEY, v int, s text)"}},
		{"`INSERT … VALUES`", []string{"INSERT INTO t VALUES " + commas(n, "(#, #, 'x#')")}, "SELECT count(*) FROM t", n},
		counting("`IN` of integers", "id IN ("+commas(n, "#")+")"),
		counting("`IN` of strings", "s IN ("+commas(n, "'x#'")+")"),
		counting("`IN` of rows", "(id, v) IN ("+commas(n, "(#, #)")+")"),
	}
}

func columnSteps(n int) []step {
	const rows = 2000
	last := fmt.Sprintf("SELECT max(c%d) FROM w1", n)
	return []step{
		{name: "create", statements: each(10, "CREATE TABLE w# ("+commas(n, "c# int")+")")},
		{"insert a row", repeat(50, "INSERT INTO w1 VALUES ("+commas(n, "#")+")"), last, n},
		{"load and flush", []string{fmt.Sprintf("INSERT INTO w1 SELECT %s FROM generate_series(1, %d) i", commas(n, "i + #"), rows), "CHECKPOINT"}, last, n + rows},
		{name: "select all", statements: repeat(5, "TABLE w1")},
		{name: "sum each", statements: repeat(10, "SELECT "+commas(n, "sum(c#)")+" FROM w1")},
		{"update all", repeat(10, fmt.Sprintf("UPDATE w1 SET %s WHERE c1 > %d", commas(n, "c# = c# + 1"), rows)), last, n + rows + 10},
	}
}

func tableSteps(n int) []step {
	last, tables := fmt.Sprintf("SELECT count(*) FROM t%d", n), "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
	return []step{
		{"create each", each(n, "CREATE TABLE t# (id serial PRIMARY KEY, v int)"), tables, n},
		{"insert into each", each(n, "INSERT INTO t# VALUES (1, 1)"), last, 1},
		{"the same in one transaction", atomically(each(n, "INSERT INTO t# VALUES (2, 1)")), last, 2},
		{"the same with savepoints", atomically(each(n, "SAVEPOINT s", "INSERT INTO t# VALUES (3, 1)", "ROLLBACK TO s", "INSERT INTO t# VALUES (3, 1)", "RELEASE s")), last, 3},
		{name: "read each", statements: each(n, "TABLE t#")},
		{"drop each", each(n, "DROP TABLE t#"), tables, 0},
	}
}

func partitionSteps(n int, create step) []step {
	const total = "SELECT sum(v) FROM p"
	return []step{
		create,
		{"insert into each", each(n, "INSERT INTO p VALUES (#, 1)"), total, n},
		{name: "look up in each", statements: append([]string{"SET pimento.results_cache = on"}, each(n, "SELECT v FROM p WHERE k = #")...)},
		{statements: []string{"SET pimento.results_cache = off"}},
		{"update each, in one transaction", atomically(each(n, "UPDATE p SET v = 2 WHERE k = #")), total, 2 * n},
		{statements: []string{"TRUNCATE p"}},
		{"load all at once", []string{fmt.Sprintf("INSERT INTO p SELECT i, 1 FROM generate_series(1, %d) i", n)}, total, n},
		{name: "scan all", statements: repeat(20, total)},
		{name: "drop", statements: []string{"DROP TABLE p"}},
	}
}

func transactionSteps(n int) []step {
	const count = "SELECT count(*) FROM t"
	return []step{
		{statements: []string{"CREATE TABLE t (id int PRIMARY KEY, v int)"}},
		{"inserts", atomically(each(n, "INSERT INTO t VALUES (#, 0)")), count, n},
		{"updates of one row", atomically(append([]string{"UPDATE t SET v = 0 WHERE id = 2"}, each(n, "UPDATE t SET v = v + 1 WHERE id = 1")...)), "SELECT sum(v) FROM t", n},
		{"deletes", atomically(each(n, "DELETE FROM t WHERE id = #")), count, 0},
		{"nested savepoints and inserts", atomically(each(n/2, "SAVEPOINT s#", "INSERT INTO t VALUES (#, 0)")), count, n / 2},
	}
}
