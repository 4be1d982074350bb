use roundpen_hooks::Hook;
use roundpen_model::Prompts;
use roundpen_runtime::Language;

static PROMPTS: Prompts = Prompts::new(&[
    ("briefing.md", include_str!("../prompts/briefing.md")),
    ("reference.md", include_str!("../prompts/reference.md")),
    ("system.md", include_str!("../prompts/system.md")),
    ("unusable.md", include_str!("../prompts/unusable.md")),
]);

pub(crate) fn render(name: &str, context: serde_json::Value) -> String {
    PROMPTS.render(name, context).trim().to_owned()
}

/// All that a model needs to know to write a harness, as Markdown.
pub fn hook_reference(language: Language, with_middleware: bool) -> String {
    let hooks = Hook::all().filter(|hook| with_middleware || Hook::SURFACES.contains(hook));
    let hooks: Vec<_> = hooks.map(|hook| (language.signature(hook.name), hook.effect)).collect();
    let context = serde_json::json!({
        "hooks": hooks, "language": language, "middleware": with_middleware,
    });
    render("reference.md", context)
}
