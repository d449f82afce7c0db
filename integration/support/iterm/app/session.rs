//! One session of the stand-in: its profile, its title, and what escape sequences do to them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub type Profile = BTreeMap<String, Value>;

const STOCK_NAME: &str = "Default";
const TITLE_COMPONENTS: &str = "Title Components";
const NAME_BIT: u64 = 1;
const JOB_BIT: u64 = 2;
/// Set by iTerm2 itself, so that a title from an escape sequence shows.
const TEMPORARY_NAME_BIT: u64 = 1 << 11;

pub struct Session {
    pub profile: Profile,
    pub injected: String,
    pub typed: String,
    pub variables: BTreeMap<&'static str, Value>,
    /// Set once a program has given a title. From then on the stock name no longer replaces it.
    name: Option<String>,
}

pub fn stock_profile() -> Profile {
    [("Name", json!(STOCK_NAME)), ("Badge Text", json!("")), ("Allow Title Setting", json!(true))]
        .map(|(key, value)| (key.to_owned(), value))
        .into()
}

impl Session {
    pub(super) fn new(id: &str, profile: Profile) -> Self {
        let variables = [("tty", json!(format!("/dev/tty-{id}")))].into();
        Self { profile, injected: String::new(), typed: String::new(), variables, name: None }
    }

    /// What the API answers, which for a key that the profile lacks is that key's default.
    pub(super) fn reported_profile(&self) -> Profile {
        let switches = ["", " (Light)", " (Dark)"].map(|it| format!("Use Tab Color{it}"));
        let mut profile = Profile::from(switches.map(|key| (key, json!(false))));
        profile.insert(TITLE_COMPONENTS.into(), json!(JOB_BIT));
        profile.extend(self.profile.clone());
        profile
    }

    pub(super) fn set_profile(&mut self, profile: Profile) {
        self.profile = profile;
        if let Some(name) = &mut self.name
            && self.profile["Name"] != STOCK_NAME
        {
            *name = self.profile["Name"].as_str().unwrap().into();
        }
    }

    /// As the tab shows it, with `zsh` as the job.
    pub fn title(&self) -> String {
        let shows = |bits| self.title_components() & bits != 0;
        let name = self.name.as_deref().or(self.profile["Name"].as_str());
        match name.filter(|name| !name.is_empty() && shows(NAME_BIT | TEMPORARY_NAME_BIT)) {
            Some(name) if shows(JOB_BIT) => format!("{name} (zsh)"),
            Some(name) => name.into(),
            None => "zsh".into(),
        }
    }

    /// Takes in a program's output, as iTerm2 3.6 does in dark mode.
    pub fn receive(&mut self, output: &str) {
        for sequence in output.split('\x07').filter_map(|it| it.strip_prefix("\x1b]")) {
            if let Some(hex) = sequence.strip_prefix("1337;SetColors=tab=srgb:") {
                self.profile.insert("Tab Color (Dark)".into(), display_p3(hex));
                self.profile.insert("Use Tab Color (Dark)".into(), json!(true));
            } else if let Some(("0" | "1", title)) = sequence.split_once(';')
                && self.profile["Allow Title Setting"] == true
            {
                self.name = Some(title.into());
                let components = self.title_components();
                if components & NAME_BIT == 0 {
                    self.profile
                        .insert(TITLE_COMPONENTS.into(), json!(components | TEMPORARY_NAME_BIT));
                }
            }
        }
    }

    fn title_components(&self) -> u64 {
        self.reported_profile()[TITLE_COMPONENTS].as_u64().unwrap()
    }
}

/// A gamma of 2.4 with its linear foot, and the matrix from sRGB's primaries.
fn display_p3(hex: &str) -> Value {
    let linear = [0, 2, 4].map(|at| {
        let it = f64::from(u8::from_str_radix(&hex[at..at + 2], 16).unwrap()) / 255.0;
        if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) }
    });
    let matrix = [[0.8225, 0.1775, 0.0], [0.0332, 0.9668, 0.0], [0.0171, 0.0724, 0.9105]];
    let [red, green, blue] = matrix.map(|row: [f64; 3]| {
        let it: f64 = row.iter().zip(linear).map(|(weight, part)| weight * part).sum();
        if it <= 0.003_130_8 { it * 12.92 } else { 1.055 * it.powf(1.0 / 2.4) - 0.055 }
    });
    json!({"Red Component": red, "Green Component": green, "Blue Component": blue, "Color Space": "P3"})
}
