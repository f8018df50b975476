#!/bin/sh
mkdir backups
echo 'catalogs: [{from: cayenne, name: lake}]' >pod.yaml
pimento serve --data-dir /srv/pimento --spicepod pod.yaml
