// Package cell reads and writes the text of single values: numbers, booleans, dates and times as
// people spell them, and as Spark does when it casts them to strings. It also infers the type of
// a column from its cells.
package cell
