// Package files makes a source of the files at some location.
//
// A Store says where the bytes are: a disk, a bucket, a web server. A Format says what they mean.
// New joins the two, and does what is common to all: choosing the files of a folder or a glob, finding
// their format, decompressing them, and turning Hive's key=value folders into columns.
//
// The files are listed again for every plan, so a query sees those that are there when it starts.
package files
