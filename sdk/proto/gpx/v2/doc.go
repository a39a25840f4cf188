// Package gpxv2 holds the messages of plugin protocol 2, which `make proto` generates from the .proto
// files beside it. Plugin authors use the structs of package sdk instead.
package gpxv2
