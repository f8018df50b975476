#!/bin/sh
pimento sql -c CHECKPOINT
