use std::sync::LazyLock;

use roundpen_model::Prompts;

static PROMPTS: LazyLock<Prompts> = LazyLock::new(|| {
    Prompts::new(&[
        ("reference.md", include_str!("../prompts/reference.md")),
        ("system.md", include_str!("../prompts/system.md")),
        ("unusable.md", include_str!("../prompts/unusable.md")),
    ])
});

pub(crate) fn render(name: &str, context: serde_json::Value) -> String {
    PROMPTS.render(name, context).trim().to_owned()
}
