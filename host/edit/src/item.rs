//! One top-level item, and the names that its syntax tree defines and uses.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, Tree};

use crate::grammar::{self, Grammar, regex};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?s)\w+|["'].*|\S"#));
static INTERPOLATION: LazyLock<Regex> = LazyLock::new(|| regex(r"\{[^{}]*"));
static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r#"([.:!"']?)(\w+)"#));

/// What an [`Item`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ItemKind {
    /// A function.
    Function,
    /// A type, a constant, a variable or an `impl`.
    Definition,
    /// An import.
    Import,
    /// Any other code that has an effect, such as a loop or a macro's call.
    Statement,
    /// Only comments or a docstring.
    Comment,
    /// Prose, or code that is too broken to tell.
    #[default]
    Other,
}

/// One top-level item, with the comments before it and the blank lines after it.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    /// What a function or definition is replaced by: its name, `A,B`, or an `impl`'s header.
    pub name: Option<String>,
    /// Its lines.
    pub text: String,
    /// The names that it gives to the rest of its file.
    pub(crate) globals: BTreeSet<String>,
    /// The names that it binds at any depth.
    pub(crate) bound: BTreeSet<String>,
    /// The names that it reads, without fields and keyword arguments.
    pub(crate) used: BTreeSet<String>,
    /// All the names that it spells.
    pub(crate) mentioned: BTreeSet<String>,
    /// The names that it could call or change while the file loads.
    pub(crate) used_on_load: BTreeSet<String>,
    /// Its code without comments and layout. Empty if the parser gave up.
    pub(crate) tokens: Vec<String>,
    /// Whether it is a function whose body only stands for an earlier one.
    pub(crate) is_placeholder: bool,
}

/// Where a node stands in its item.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    parent: &'a str,
    is_local: bool,
    in_import: bool,
    in_function: bool,
}

impl Item {
    pub(crate) fn new(text: &str, tree: Option<&Tree>, grammar: &Grammar) -> Self {
        let mut item = Self { text: text.into(), ..Self::default() };
        tree.inspect(|tree| item.read(tree, text, grammar));
        let tree = tree.filter(|it| !it.root_node().has_error());
        let statement = tree.and_then(grammar::first_statement);
        let kind = statement.map_or("", grammar::kind_of);
        item.kind = match kind {
            _ if tree.is_some() && item.tokens.is_empty() => ItemKind::Comment,
            _ if grammar.definitions.0[0] == kind => ItemKind::Function,
            _ if grammar.imports.has(kind) => ItemKind::Import,
            _ if grammar.statements.has(kind) => ItemKind::Statement,
            _ if grammar.definitions.has(kind) && !item.globals.is_empty() => ItemKind::Definition,
            // Broken code and `impl` blocks are named by their first line.
            _ => {
                let head = head(&text[statement.map_or(0, |it| it.start_byte())..], grammar);
                let group =
                    head.as_ref().and_then(|it| (1..it.len()).find(|&at| it.get(at).is_some()));
                item.globals = head.iter().zip(group).map(|(head, at)| head[at].into()).collect();
                item.bound.extend(item.globals.clone());
                match group {
                    Some(1) => ItemKind::Function,
                    Some(_) => ItemKind::Definition,
                    None if head.is_some() || grammar.definitions.has(kind) => ItemKind::Statement,
                    None => ItemKind::Other,
                }
            }
        };
        if matches!(item.kind, ItemKind::Function | ItemKind::Definition) {
            item.name = Some(Vec::from_iter(item.globals.iter().cloned()).join(","));
        }
        item
    }

    /// Whether it is a function, a type or a constant called `name`, unlike a local variable.
    pub(crate) fn shares(&self, name: &str) -> bool {
        self.kind == ItemKind::Function
            || name.contains(char::is_uppercase)
            || name.starts_with('_') && name != "_"
    }

    /// Whether it defines or imports something that other code could need.
    pub(crate) fn defines(&self) -> bool {
        self.name.is_some()
            || self.kind == ItemKind::Import
            || self.globals.iter().any(|it| self.shares(it))
    }

    /// Walks the tree without recursion, since its depth is untrusted.
    fn read(&mut self, tree: &Tree, text: &str, grammar: &Grammar) {
        let (mut cursor, mut path) = (tree.walk(), vec![Context::default()]);
        let (mut previous, mut brackets, mut body) = (None::<Node<'_>>, 0, None);
        while let Some(&(mut context)) = path.last() {
            let (node, field) = (cursor.node(), cursor.field_name().unwrap_or(""));
            context.is_local |= grammar.scopes.has(context.parent) && field != "name";
            context.in_import |= grammar.imports.has(node.kind());
            if context.parent == grammar.definitions.0[0] && field == "body" {
                context.in_function = true;
                body.get_or_insert(true);
            }
            let token = text.get(node.byte_range()).unwrap_or_default();
            let is_skipped = grammar::is_comment(node) || grammar::is_docstring(node, token);
            if !is_skipped && !grammar::is_string(node) && cursor.goto_first_child() {
                path.push(Context { parent: node.kind(), ..context });
                continue;
            }
            if !is_skipped && !token.trim().is_empty() {
                let start = node.start_position();
                let begins_line = previous.is_none_or(|it| it.end_position().row < start.row);
                if previous.is_none() || grammar.is_script && brackets == 0 && begins_line {
                    self.tokens.push(format!("\n{}", " ".repeat(start.column)));
                }
                brackets += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
                self.tokens.extend(TOKEN.find_iter(token).map(|it| it.as_str().into()));
                body = body.map(|is_empty| {
                    is_empty && (!context.in_function || grammar.filler.has(token))
                });
                if grammar::is_string(node) {
                    self.read_string(token, context, grammar);
                } else if grammar::is_identifier(node) {
                    let is_member = previous.is_some_and(|it| [".", "::"].contains(&it.kind()));
                    self.read_name(token, field, is_member, context, grammar);
                }
                previous = Some(node);
            }
            while !cursor.goto_next_sibling() && path.pop().is_some() && cursor.goto_parent() {}
        }
        // Rust's `{ ... }` does not parse, but any other error may hide a body.
        let is_sound = !tree.root_node().has_error() || self.tokens.concat().ends_with("{...}");
        // A Rust function that returns nothing may well be meant to do nothing.
        let is_emptied = text.trim_end().ends_with("{}") && !text.contains("->");
        self.is_placeholder = body == Some(true) && is_sound && !is_emptied;
    }

    fn read_name(
        &mut self,
        name: &str,
        field: &str,
        is_member: bool,
        context: Context<'_>,
        grammar: &Grammar,
    ) {
        let place = format!("{}.{field}", context.parent);
        // Any path may begin with `std`, whatever is imported.
        let is_bound = grammar.bindings.has(&place) || context.in_import && name != "std";
        let is_global = is_bound && !context.is_local;
        let runs = grammar.is_script && !context.in_function && !context.in_import;
        for (names, belongs) in [
            (&mut self.globals, is_global),
            (&mut self.bound, is_bound),
            (&mut self.used, !is_bound && !is_member && place != "keyword_argument.name"),
            (&mut self.mentioned, true),
            (&mut self.used_on_load, runs && !is_global),
        ] {
            names.extend(belongs.then(|| name.into()));
        }
    }

    /// Reads the names between braces. Any string may get formatted, so all count as mentioned.
    fn read_string(&mut self, string: &str, context: Context<'_>, grammar: &Grammar) {
        let interpolates = (grammar.interpolates)(&string[..string.find(['"', '\'']).unwrap_or(0)]);
        for inner in INTERPOLATION.find_iter(string).map(|it| it.as_str()) {
            let runs = grammar.is_script && !context.in_function && inner.contains('(');
            for (_, [before, name]) in WORD.captures_iter(inner).map(|it| it.extract()) {
                self.mentioned.insert(name.into());
                self.used.extend((interpolates && before.is_empty()).then(|| name.into()));
                self.used_on_load.extend(runs.then(|| name.into()));
            }
        }
    }
}

/// How the first line of code in `text` begins, if it begins like an item.
pub(crate) fn head<'a>(text: &'a str, grammar: &Grammar) -> Option<regex::Captures<'a>> {
    let is_lead_in = |line: &&str| line.trim().is_empty() || line.starts_with(grammar.line_comment);
    let line = text.split_inclusive('\n').find(|line| !is_lead_in(line))?;
    grammar.head.captures(line)
}
