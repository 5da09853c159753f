// Package see shows what is in a table, and what a model does.
//
// [Describe] summarises the columns of a table, and [Compare] measures how far they have drifted
// from those of another. [Explain] follows one row through a model, and [Graph] charts the model.
// Each result can be marshalled as JSON, and prints as text that is safe for a terminal.
// [PipelineSchema] tells an editor what a pipeline file may hold.
package see
