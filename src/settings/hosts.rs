//! `[[hosts]]`: the other machines whose sessions are followed.

use serde::Deserialize;

use crate::domain::HostId;

const MAX_HOSTS: usize = 64;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Host {
    #[serde(deserialize_with = "name")]
    pub name: HostId,
    /// The whole argument list that runs `headsup serve --stdio` there. Empty for ssh to `name`.
    #[serde(default)]
    pub command: Vec<String>,
}

fn name<'de, D: serde::Deserializer<'de>>(from: D) -> Result<HostId, D::Error> {
    HostId::named(&String::deserialize(from)?).map_err(serde::de::Error::custom)
}

/// No two have the same name, in any letter case.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Host>")]
pub struct Hosts(Vec<Host>);

impl TryFrom<Vec<Host>> for Hosts {
    type Error = String;

    fn try_from(hosts: Vec<Host>) -> Result<Self, String> {
        if hosts.len() > MAX_HOSTS {
            return Err(format!("there can be at most {MAX_HOSTS} hosts"));
        }
        for (index, host) in hosts.iter().enumerate() {
            if hosts[..index].iter().any(|earlier| earlier.name.is_called(host.name.as_str())) {
                return Err(format!("two hosts are called {}", host.name));
            }
        }
        Ok(Self(hosts))
    }
}

impl Hosts {
    pub fn iter(&self) -> impl Iterator<Item = &Host> {
        self.0.iter()
    }

    pub fn called(&self, name: &str) -> Option<&Host> {
        self.iter().find(|host| host.name.is_called(name))
    }
}

#[cfg(test)]
mod tests {
    use crate::settings::Loaded;

    #[test]
    fn a_name_cannot_be_an_option_a_command_or_a_repeat() {
        for (names, expected) in [
            (&["-oProxyCommand=x"][..], "line 2: hosts[0].name: "),
            (&["box", "a;b"], "line 4: hosts[1].name: "),
            (&["Local"], "stands for this machine"),
            (&["box", "Box"], "two hosts are called Box"),
        ] {
            let text = names.iter().map(|name| format!("[[hosts]]\nname = '{name}'\n")).collect();
            let problem = Loaded::parse(text).unwrap_err().to_string();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
