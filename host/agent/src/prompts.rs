use roundpen_hooks::Hook;
use roundpen_model::Prompts;
use roundpen_runtime::Language;

static PROMPTS: Prompts = Prompts::new(&[
    ("briefing.md", include_str!("../prompts/briefing.md")),
    ("reference.md", include_str!("../prompts/reference.md")),
    ("startup.md", include_str!("../prompts/startup.md")),
    ("system.md", include_str!("../prompts/system.md")),
    ("unusable.md", include_str!("../prompts/unusable.md")),
]);

pub(crate) fn render(name: &str, context: serde_json::Value) -> String {
    PROMPTS.render(name, context).trim().to_owned()
}

/// All that a model needs to know to write a harness, as Markdown.
pub fn hook_reference(language: Language, with_middleware: bool, with_commands: bool) -> String {
    let hooks = Hook::all()
        .filter(|hook| with_middleware || !Hook::MIDDLEWARE.contains(hook))
        .filter(|hook| with_commands || !Hook::COMMANDS.contains(hook));
    let hooks: Vec<_> = hooks.map(|hook| (language.signature(hook.name), hook.effect)).collect();
    let context = serde_json::json!({
        "hooks": hooks, "language": language, "middleware": with_middleware, "commands": with_commands,
    });
    render("reference.md", context)
}
