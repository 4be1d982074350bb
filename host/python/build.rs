//! Leaves Python's symbols to be found at import, which macOS must be told.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
