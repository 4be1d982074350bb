//! The parser, and all that differs between the grammars of Python and Rust.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::Regex;
use roundpen_compile::Language;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

const MAX_PARSED_BYTES: usize = 256 << 10;
/// The parser checks in after every hundred steps. Those that recover from errors grow ever slower.
const MAX_RECOVERY_CHECKS: u32 = 30;
/// Python's scanner writes past its buffer from 384 levels of indentation on.
const MAX_INDENTATIONS: usize = 300;

static INDENTATION: LazyLock<Regex> = LazyLock::new(|| regex(r"\n(?:[ \t\r\f]|\\\r?\n)*"));

static PYTHON: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    language: tree_sitter_python::LANGUAGE.into(),
    line_comment: "#",
    closers: "\"\"\"'''",
    continuation: regex(r"^(?:[\s)\]}{]|(?:else|elif|except|finally)\b.*:)"),
    head: regex(concat!(
        r"(?m)^(?:(?:async +)?def +(\w+)|class +(\w+) *[:(\[]|(\w+)(?:: *[\w.]+(?:\[.*\])?)? *=[^=]",
        r#"|@|[rf]?(?:"""|''')|[\w.]+[(\[]|[\w.]+(?:, *[\w.*]+)* *[-+*/|]?=[^=]"#,
        r"|(?:for|while|if|with|try|assert)\b.*[:(]|from [\w.]+ import )",
    )),
    definitions: Set::of("function_definition class_definition assignment"),
    imports: Set::of("import_statement import_from_statement future_import_statement"),
    statements: Set::of(
        "for_statement while_statement if_statement with_statement try_statement match_statement \
        assert_statement delete_statement type_alias_statement augmented_assignment call",
    ),
    scopes: Set::of("function_definition class_definition lambda for_in_clause"),
    bindings: Set::of(
        "function_definition.name class_definition.name assignment.left for_statement.left \
        for_in_clause.left named_expression.name default_parameter.name as_pattern_target. \
        typed_default_parameter.name typed_parameter. parameters. lambda_parameters. pattern_list. \
        tuple_pattern. list_pattern. list_splat_pattern. dictionary_splat_pattern.",
    ),
    filler: Set::of("... pass"),
    lookups: Set::of("globals vars eval exec modules __globals__ f_globals"),
    interpolates: |prefix| prefix.contains(['f', 'F']),
    is_script: true,
    game_marks: &[&["roundpen_guest", "class"], &["textarena", "class"]],
});

static RUST: LazyLock<Grammar> = LazyLock::new(|| {
    let items = "function_item struct_item enum_item union_item trait_item type_item mod_item \
        const_item static_item impl_item macro_definition";
    Grammar {
        language: tree_sitter_rust::LANGUAGE.into(),
        line_comment: "//",
        closers: "\"########*/",
        continuation: regex(r"^(?:[\s)\]}{]|where\s*$)"),
        head: regex(concat!(
            r"(?m)^(?:(?:pub(?:\(\w+\))? +)?(?:(?:const +|unsafe +)*fn +(\w+)",
            r"|(?:struct|enum|trait|type|mod|macro_rules!|const|static(?: mut)?) +(\w+) *[:=<({;]",
            r"|(?:unsafe +)?(impl\b[^{\n]*?) *(?:\{|$)|use +\w*(?:::|\{))|#!?\[|/\*|[\w:]+! *[({])",
        )),
        definitions: Set::of(items),
        imports: Set::of("use_declaration extern_crate_declaration inner_attribute_item"),
        statements: Set::of("macro_invocation foreign_mod_item"),
        scopes: Set::of(items),
        bindings: Set::of(
            "function_item.name struct_item.name enum_item.name union_item.name trait_item.name \
            type_item.name mod_item.name const_item.name static_item.name macro_definition.name \
            type_parameter.name const_parameter.name enum_variant.name parameter.pattern \
            let_declaration.pattern for_expression.pattern closure_parameters. tuple_pattern. \
            tuple_struct_pattern. slice_pattern. reference_pattern. mut_pattern. ref_pattern.",
        ),
        filler: Set::of("{ } ... .. . todo unimplemented ! ( )"),
        lookups: Set::of(""),
        interpolates: str::is_empty,
        is_script: false,
        game_marks: &[&["export_game"]],
    }
});

pub(crate) struct Grammar {
    language: tree_sitter::Language,
    pub line_comment: &'static str,
    /// Text that ends any open string or comment.
    closers: &'static str,
    /// A line that cannot begin an item.
    pub continuation: Regex,
    /// How an item begins, for those that do not parse. Group 1 is a function's name, and any
    /// other group the name of another definition.
    pub head: Regex,
    /// The kinds of node that define a name. The first is a function.
    pub definitions: Set,
    pub imports: Set,
    /// The other kinds of top-level node that have an effect.
    pub statements: Set,
    /// The kinds of node within which names are local.
    pub scopes: Set,
    /// Where an identifier is being bound, as `parent.field`.
    pub bindings: Set,
    /// The tokens of a function body that says nothing.
    pub filler: Set,
    /// The ways to reach a global without naming it.
    pub lookups: Set,
    /// Whether a string with this prefix fills in the names between its braces.
    pub interpolates: fn(&str) -> bool,
    /// Whether the top level runs on loading, lines end statements, and imports may repeat.
    pub is_script: bool,
    /// A game has all the marks of one list: as words outside its functions.
    pub game_marks: &'static [&'static [&'static str]],
}

pub(crate) struct Set(pub Vec<&'static str>);

impl Set {
    fn of(words: &'static str) -> Self {
        Self(words.split_whitespace().collect())
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(&word)
    }
}

impl Grammar {
    pub fn of(language: Language) -> &'static Self {
        if language == Language::Rust { &RUST } else { &PYTHON }
    }

    /// Gives up on a text that takes far more reading or far more recovery than code does.
    pub fn parse(&self, text: &str) -> Option<Tree> {
        let indentations =
            || HashSet::<_>::from_iter(INDENTATION.find_iter(text).map(|it| it.as_str()));
        // The scanner ends a comment at a NUL, and takes what follows for more indentation.
        if text.len() > MAX_PARSED_BYTES
            || text.contains('\0')
            || indentations().len() > MAX_INDENTATIONS
        {
            return None;
        }
        let mut parser = Parser::new();
        parser.set_language(&self.language).expect("the grammar suits this tree-sitter");
        let (mut reads_left, mut recoveries_left) = (text.len() + 100, MAX_RECOVERY_CHECKS);
        let mut read = |at: usize, _| {
            reads_left = reads_left.saturating_sub(1);
            let rest = text.as_bytes().get(at..).filter(|_| reads_left > 0).unwrap_or_default();
            &rest[..rest.len().min(128)]
        };
        let mut check = |state: &ParseState| {
            recoveries_left = recoveries_left.saturating_sub(state.has_error().into());
            if recoveries_left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut check);
        parser.parse_with_options(&mut read, None, Some(options)).filter(|_| reads_left > 0)
    }

    /// Whether what follows `code` would be part of a string or a comment.
    pub fn ends_in_literal(&self, code: &str) -> bool {
        self.parse(&format!("{code} \n{}", self.closers)).is_some_and(|tree| {
            let mut cursor = tree.walk();
            while cursor.goto_first_child_for_byte(code.len()).is_some() {
                let node = cursor.node();
                if node.kind() == "string_content" || is_comment(node) {
                    return node.start_byte() <= code.len();
                }
            }
            false
        })
    }
}

pub(crate) fn is_comment(node: Node<'_>) -> bool {
    ["comment", "line_comment", "block_comment"].contains(&node.kind())
}

pub(crate) fn is_string(node: Node<'_>) -> bool {
    ["string", "string_literal", "raw_string_literal", "char_literal"].contains(&node.kind())
}

/// A string that stands alone, and has no prefix that could make it run code.
pub(crate) fn is_docstring(node: Node<'_>, text: &str) -> bool {
    let is_alone = node.kind() == "expression_statement" && node.child_count() == 1;
    is_alone && text.starts_with(['"', '\'']) && node.child(0).is_some_and(is_string)
}

pub(crate) fn is_identifier(node: Node<'_>) -> bool {
    ["identifier", "type_identifier"].contains(&node.kind())
}

/// The first top-level node that is no comment or attribute.
pub(crate) fn first_statement(tree: &Tree) -> Option<Node<'_>> {
    let mut cursor = tree.walk();
    tree.root_node()
        .children(&mut cursor)
        .find(|&it| !is_comment(it) && it.kind() != "attribute_item")
}

/// The kind that a statement has without its wrapping. `Note: text` assigns nothing, so has none.
pub(crate) fn kind_of<'a>(statement: Node<'a>) -> &'a str {
    let inner = statement.child(0).filter(|_| statement.kind() == "expression_statement");
    let node = inner.or(statement.child_by_field_name("definition")).unwrap_or(statement);
    let is_label = node.kind() == "assignment" && node.child_by_field_name("right").is_none();
    if is_label { "" } else { node.kind() }
}

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
