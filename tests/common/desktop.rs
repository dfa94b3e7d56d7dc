//! An X server of a test's own.

use std::{
    io::{BufRead, BufReader},
    process::Command,
};

use super::program::*;

pub struct Desktop {
    pub server: Running,
    pub display: String,
    pub scratch: Scratch,
}

impl Desktop {
    pub fn new() -> Self {
        let options = "-displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset";
        let (mut server, mut number) =
            (Running::start(Command::new("Xvfb").args(options.split(' '))), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { server, display: format!(":{}", number.trim()), scratch: Scratch::new() }
    }

    /// `command` with this display, and a home of its own.
    pub fn seat<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("DISPLAY", &self.display)
            .env("HOME", self.scratch.path("home"))
            .env_remove("XDG_CONFIG_HOME")
    }

    pub fn start(&self, words: &str) -> Running {
        Running::start(self.seat(&mut self.scratch.framescope(words)))
    }

    pub fn xdotool(&self, words: &str) -> bool {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        output.unwrap().status.success()
    }

    pub fn shows_window(&self) -> bool {
        self.xdotool("search --onlyvisible --name framescope")
    }
}

impl Drop for Desktop {
    /// Killed outright, the server would leave its socket behind.
    fn drop(&mut self) {
        self.server.signal("TERM", "");
        self.server.0.wait().ok();
    }
}
