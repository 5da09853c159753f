package unary

// MaxHeldBytes lets a test lower the limit of NewFit.
var MaxHeldBytes = &maxHeldBytes
