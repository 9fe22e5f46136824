//! Modes and rules.
