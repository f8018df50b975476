#!/bin/sh
echo 'name: shop' >spicepod.yaml
