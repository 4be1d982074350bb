use std::sync::LazyLock;

use roundpen_model::Prompts;

static PROMPTS: LazyLock<Prompts> = LazyLock::new(|| {
    Prompts::new(&[
        ("label.md", include_str!("../prompts/label.md")),
        ("propose.md", include_str!("../prompts/propose.md")),
        ("trace.md", include_str!("../prompts/trace.md")),
    ])
});

pub(crate) fn render(name: &str, context: serde_json::Value) -> String {
    PROMPTS.render(name, context)
}
