use serde::Serialize;

use super::Tone;

/// Points, and a line of steps. The vertical axis runs from 0 to 1.
#[derive(Debug, Serialize)]
pub struct Chart {
    /// The horizontal axes to choose from.
    pub axes: Vec<Axis>,
    /// Whether the vertical axis reads in percent.
    pub percent: bool,
    /// From left to right.
    pub points: Vec<Point>,
    /// What the line stands for.
    pub line: &'static str,
    /// What each tone stands for.
    pub legend: Vec<(Tone, &'static str)>,
    /// What a point without a height stands for.
    pub unmeasured: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Axis {
    pub name: &'static str,
    /// Places with their labels. Without any, the axis is numbered.
    pub ticks: Vec<(u64, String)>,
}

#[derive(Debug, Serialize)]
pub struct Point {
    /// One for each axis.
    pub x: Vec<u64>,
    pub y: Option<f64>,
    /// Whether the chart's line passes through this point.
    pub leads: bool,
    pub tone: Tone,
    pub label: String,
    pub link: String,
}

/// A node of a tree. It comes after its parent.
#[derive(Debug, Serialize)]
pub struct Branch {
    pub parent: Option<u32>,
    /// From 0 to 1.
    pub score: f64,
    /// Whether it is the best node, or an ancestor of it.
    pub leads: bool,
    pub label: String,
    pub link: String,
}
