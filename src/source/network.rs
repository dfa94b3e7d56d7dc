//! Cameras on the network. curl fetches HTTP, which is then read as any pipe is, and ffmpeg receives RTSP.

use std::{fmt, io::Cursor, process::Command, str::FromStr, time::Duration};

use super::{
    Error, Result, Source, file,
    helper::{Helper, Wiring},
    movie::rtsp,
    relay::{Habits, Relay, frames_of},
    secrets::without_secrets,
};

const HABITS: Habits = Habits { start: Duration::from_secs(8), may_end: false };

/// A network camera's address. It is shown without its password.
#[derive(Clone, PartialEq, Eq)]
pub struct Url(String);

impl Url {
    pub(super) fn with_secrets(&self) -> &str {
        &self.0
    }

    pub(crate) fn has_secrets(&self) -> bool {
        self.to_string() != self.0
    }
}

impl FromStr for Url {
    type Err = Error;

    /// Takes a password as it is typed, with `@`, `/` or `#` in it.
    fn from_str(text: &str) -> Result<Self> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or_default();
        let scheme = scheme.to_lowercase();
        if !["http", "https", "rtsp"].contains(&&*scheme)
            || rest.is_empty()
            || rest.contains(char::is_control)
        {
            return Err(Error::invalid(
                "a network camera's address starts with http://, https:// or rtsp://",
            ));
        }
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let is_host = !authority.contains('@')
            && (authority.ends_with(']')
                || authority.rsplit_once(':').is_none_or(|parts| parts.1.parse::<u16>().is_ok()));
        let (credentials, address) =
            rest.split_at(if is_host { 0 } else { authority.rfind('@').or(rest.rfind('@')).unwrap_or(0) });
        let escape = |c: char| if "@/?#[] ".contains(c) { format!("%{:02X}", c as u8) } else { c.into() };
        Ok(Self(format!(
            "{scheme}://{}{}",
            credentials.chars().map(escape).collect::<String>(),
            address.replace(' ', "%20")
        )))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&without_secrets(&self.0))
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(super) fn open(url: &Url) -> Result<Box<dyn Source>> {
    let name = url.to_string();
    let relay = if url.0.starts_with("rtsp") {
        rtsp::start(url).and_then(|(ffmpeg, open)| Relay::start(&name, ffmpeg, HABITS, open))
    } else {
        let (curl, body) = fetch(url)?;
        Relay::start(&name, curl, HABITS, || file::open_pipe(body).map(frames_of))
    };
    match relay {
        // Trying again would get the account locked.
        Err(Error::Stream(why)) if why.contains(": 401") => Err(Error::invalid(
            "the camera refused the login; give the address as SCHEME://USER:PASSWORD@HOST/PATH",
        )),
        Err(Error::Stream(why)) if why.starts_with("(60)") => Err(Error::Invalid(format!(
            "the camera's certificate is not trusted ({why}); to trust it, name its file in CURL_CA_BUNDLE"
        ))),
        relay => Ok(Box::new(relay?)),
    }
}

fn fetch(url: &Url) -> Result<(Helper, std::io::PipeReader)> {
    let mut command = Command::new("curl");
    command.args([
        "--disable",
        "--silent",
        "--show-error",
        "--fail",
        "--no-buffer",
        "--globoff",
        "--anyauth",
    ]);
    command.args(["--location", "--proto", "=http,https", "--config", "-"]);
    // Only Linux ends a silent helper together with framescope.
    command.args(["--connect-timeout", "30", "--speed-time", "30"]);
    // Every user can see a command line, so the address goes to its input.
    let config = format!("url = \"{}\"\n", url.0.replace('\\', r"\\").replace('"', "\\\""));
    Helper::start(command, "curl", Wiring::Fed(Box::new(Cursor::new(config))), |_| ())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_taken_as_people_type_it() {
        for (typed, sent) in [
            ("RTSP://admin:p@ss w@cam:554/a@b", "rtsp://admin:p%40ss%20w@cam:554/a@b"),
            ("http://admin:a/b#c@cam/video", "http://admin:a%2Fb%23c@cam/video"),
            ("http://cam:81/my stream@2", "http://cam:81/my%20stream@2"),
            ("https://[::1]/a@b", "https://[::1]/a@b"),
        ] {
            assert_eq!(typed.parse::<Url>().unwrap().with_secrets(), sent);
        }
        assert!(
            ["ftp://cam", "http://", "http://cam/\nurl = x"].iter().all(|text| text.parse::<Url>().is_err())
        );
    }
}
