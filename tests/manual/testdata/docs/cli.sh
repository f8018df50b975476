#!/bin/sh
pimento sql -c 'CREATE USER ann' -c 'CREATE DATABASE shop OWNER ann'
pimento sql -c 'COPY orders TO STDOUT CSV HEADER' | gzip >orders.csv.gz
echo 'CREATE TABLE items (id bigint);' >schema.sql
