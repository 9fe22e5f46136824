//! The user's own browser, driven by the model.
