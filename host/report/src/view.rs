//! What each kind of run provides to a report.

use roundpen_store::Run;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::about::About;
use crate::address::Aliases;
use crate::error::Result;
use crate::page::{Page, Tone};

/// The parts of one kind of run.
pub(crate) trait Contents {
    /// The addresses of all parts but the overview, with the most important first.
    fn addresses(&self, run: &Run) -> Result<Vec<String>>;

    /// None if the run has recorded no results yet.
    fn overview(&self, run: &Run, about: &About) -> Result<Option<View>>;

    /// Also takes an address without its noun, such as `3` for `node 3`.
    fn view(&self, run: &Run, address: &str) -> Result<Option<View>>;

    /// What `view` takes besides the addresses themselves.
    fn aliases(&self) -> Aliases;
}

/// The data at one kind of address. Its JSON names the kind in the field `view`.
pub(crate) trait ToPage {
    fn page(&self) -> Page;
}

/// `Serialize` cannot be called through `dyn`, so a [`View`] gets its JSON this way.
trait ViewData: ToPage + Send + Sync {
    fn json(&self) -> serde_json::Result<Value>;
}

impl<T: ToPage + Serialize + Send + Sync> ViewData for T {
    fn json(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self)
    }
}

/// What a run has at one address. This is the JSON of `roundpen show`.
pub struct View(Box<dyn ViewData>);

impl View {
    pub(crate) fn new(data: impl ToPage + Serialize + Send + Sync + 'static) -> Self {
        Self(Box::new(data))
    }

    /// Lays the data out for people.
    pub fn page(&self) -> Page {
        self.0.page()
    }
}

impl Serialize for View {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        self.0.json().map_err(serde::ser::Error::custom)?.serialize(to)
    }
}

/// A run that has recorded only its settings.
#[derive(Serialize)]
#[serde(tag = "view", rename = "empty")]
pub(crate) struct EmptyView {
    pub run: About,
}

impl ToPage for EmptyView {
    fn page(&self) -> Page {
        let mut page = Page::new(format!("A run of roundpen {}", self.run.command), "");
        page.conclude(Tone::Open, "It has recorded no results yet.");
        page.add(self.run.block());
        page
    }
}
