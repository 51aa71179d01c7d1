// Package version holds hopmill's version number.
package version

// Number is what the command prints and manifests record.
const Number = "0.2.0"
