use roundpen_arena::Estimate;
use serde::Serialize;

use crate::words;

/// A short text, in a table or beside a label.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cell {
    pub text: String,
    /// The number by which the browser sorts its column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The address that it leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// The move of that page's replay at which it opens, counted from 1.
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub at_move: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tone: Option<Tone>,
    /// A mean between the ends of its interval, on a scale from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 3]>,
    /// Cells that follow the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Cell>,
}

/// How something went, which the browser shows as a colour. The text always says it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    Good,
    Bad,
    /// Still under way.
    Open,
    Plain,
}

impl Tone {
    pub fn of(went_well: bool) -> Self {
        if went_well { Self::Good } else { Self::Bad }
    }
}

impl Cell {
    /// A number, or a dash if there is none.
    pub fn number(value: impl Into<Option<f64>>, spell: impl Fn(f64) -> String) -> Self {
        let value = value.into();
        Self { text: value.map_or("-".into(), spell), value, ..Self::default() }
    }

    pub fn count(count: impl Into<u64>) -> Self {
        let count = count.into();
        Self::number(count as f64, |_| words::count(count))
    }

    /// A mean with its interval in brackets, or a dash if there is none.
    pub fn estimate(mean: Option<Estimate>, spell: fn(f64) -> String) -> Self {
        let ends = mean.and_then(|it| words::interval(it, spell)).map(|ends| format!(" {ends}"));
        Self::number(mean.map(|it| it.value), |it| spell(it) + ends.as_deref().unwrap_or_default())
    }

    /// A mean with its interval, which the browser also draws on a scale from `least` to `most`.
    pub fn with_bar(
        mean: Option<Estimate>,
        spell: fn(f64) -> String,
        [least, most]: [f64; 2],
    ) -> Self {
        let place = |value: f64| ((value - least) / (most - least)).clamp(0.0, 1.0);
        let range = mean.map(|Estimate { value, interval }| {
            let [low, high] = interval.unwrap_or([value; 2]);
            [low, value, high].map(place)
        });
        Self { range, ..Self::estimate(mean, spell) }
    }

    /// A seed or a step, which has no commas so that it can be copied into a command.
    pub fn plain(number: u64) -> Self {
        Self::number(number as f64, |_| number.to_string())
    }

    /// A number that names something, and leads to it.
    pub fn index(number: u32, address: String) -> Self {
        Self::plain(number.into()).link(address)
    }

    pub fn list(parts: impl IntoIterator<Item = Self>) -> Self {
        Self { parts: parts.into_iter().collect(), ..Self::default() }
    }

    pub fn link(self, address: impl Into<String>) -> Self {
        Self { link: Some(address.into()), ..self }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone: Some(tone), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.parts.is_empty()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

/// `None` is an empty cell.
impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(cell: Option<T>) -> Self {
        cell.map(T::into).unwrap_or_default()
    }
}
