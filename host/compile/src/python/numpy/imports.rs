//! Whether a source needs the interpreter that has numpy.

use std::sync::LazyLock;

use regex::Regex;

/// A comment, a string with its text as a group, an attribute, or one of the words that matter.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xs-u:
        \# (?u:[^\n])*
        | """ ((?u:\\.|[^\\])*?) """ | ''' ((?u:\\.|[^\\])*?) '''
        | " ((?u:\\.|[^\\"\n])*) " | ' ((?u:\\.|[^\\'\n])*) '
        | \. (?:numpy|exec|eval) \b | \b (?:numpy|exec|eval) \b
    )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether Python text names numpy in its code, as any import statement must, or has a string
/// that could import it: the module's name, or code beside a call of `exec` or `eval`.
pub fn imports_numpy(text: &str) -> bool {
    if !text.contains("numpy") {
        return false;
    }
    let (mut runs_strings, mut strings) = (false, Vec::new());
    for token in TOKEN.captures_iter(text) {
        match &token[0] {
            "numpy" => return true,
            "exec" | "eval" => runs_strings = true,
            _ => strings.extend(token.iter().skip(1).flatten().map(|it| it.as_str())),
        }
    }
    let is_code = |string: &str| runs_strings && imports_numpy(&string.replace("\\n", "\n"));
    strings.into_iter().any(|string| is_module_name(string) || is_code(string))
}

fn is_module_name(string: &str) -> bool {
    string.split('.').next() == Some("numpy") && !string.contains(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::imports_numpy;

    #[test]
    fn every_way_to_import_numpy_is_found() {
        for text in [
            "import numpy",
            "import re, numpy as np  # é",
            "from numpy.linalg import det",
            "def f():\n    from numpy import (\n        eye)",
            "try: import numpy\nexcept ImportError: pass",
            "x = '#'; import \\\n numpy",
            "'''It's \\''' long.\n'''\nimport numpy",
            "# it's\nimport numpy # it's",
            "np = __import__('numpy')",
            "importlib.import_module(\"numpy.random\")",
            "exec('x = 1\\nimport numpy as np')",
        ] {
            assert!(imports_numpy(text), "{text}");
        }
    }

    #[test]
    fn a_mere_mention_of_numpy_is_no_import() {
        for text in [
            "# import numpy",
            "x = 1  # numpy would be faster",
            "\"\"\"Needs no numpy.\n\nimport numpy\n\"\"\"",
            "print('numpy is not used', \"import numpy\")",
            "import numpydoc, my_numpy",
            "tensor.numpy()",
            "eval('1')  # without numpy",
        ] {
            assert!(!imports_numpy(text), "{text}");
        }
    }
}
