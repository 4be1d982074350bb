use std::sync::OnceLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

/// A set of Jinja templates that are built into the program.
///
/// `{{ text | fenced }}` and `{{ code | fenced("python") }}` quote a text in a Markdown fence
/// that the text cannot close.
pub struct Prompts {
    templates: &'static [(&'static str, &'static str)],
    parsed: OnceLock<Environment<'static>>,
}

impl Prompts {
    /// Takes each template's name and text.
    pub const fn new(templates: &'static [(&'static str, &'static str)]) -> Self {
        Self { templates, parsed: OnceLock::new() }
    }

    /// Panics if the template is unknown or malformed, or prints a value that `context` lacks.
    pub fn render(&self, name: &str, context: impl Serialize) -> String {
        let template = self.parsed.get_or_init(|| self.parse()).get_template(name);
        let rendered = template.and_then(|it| it.render(Serde(context)));
        rendered.unwrap_or_else(|error| panic!("a built-in template is wrong: {error:#}"))
    }

    fn parse(&self) -> Environment<'static> {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.expect("the delimiters are the default ones"));
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.add_filter("fenced", fenced);
        for &(name, text) in self.templates {
            environment.add_template(name, text).expect("a built-in template parses");
        }
        environment
    }
}

fn fenced(text: &str, language: Option<&str>) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{}\n{}\n{fence}", language.unwrap_or("text"), text.trim_end_matches('\n'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn quoted_text_can_neither_close_its_fence_nor_run_as_a_template() {
        let prompts = Prompts::new(&[("a.md", "{{ text | fenced }}")]);
        let rendered = prompts.render("a.md", json!({ "text": "```\n<{{ 1 }}>\n" }));
        assert_eq!(rendered, "````text\n```\n<{{ 1 }}>\n````");
    }
}
