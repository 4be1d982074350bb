//! Each job's options, defaults and checks. The command and the Python package fill them in.
