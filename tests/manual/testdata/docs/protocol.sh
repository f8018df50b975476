#!/bin/sh
mkdir -p /srv/export
