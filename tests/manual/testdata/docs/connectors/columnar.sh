#!/bin/sh
mkdir -p /srv/export /srv/import
pimento sql -c "COPY orders TO '/srv/import/1.vortex' (FORMAT vortex)" -c "\\copy orders TO 'orders.parquet' (FORMAT parquet)"
