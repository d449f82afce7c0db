//! A terminal device, and all that has been written to it.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::termios::{Action, tcflow};

pub struct Pty {
    device: OwnedFd,
    keyboard: File,
    written: Arc<Mutex<Vec<u8>>>,
}

impl Pty {
    pub fn open() -> Self {
        let (mut master, mut device) = (0, 0);
        let mut size = libc::winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the pointers are to locals, and on success both descriptors are new.
        let (master, device) = unsafe {
            let null = std::ptr::null_mut();
            assert_eq!(
                libc::openpty(&mut master, &mut device, null, null.cast(), &raw mut size),
                0
            );
            (File::from_raw_fd(master), OwnedFd::from_raw_fd(device))
        };
        fcntl_setfd(&master, FdFlags::CLOEXEC).unwrap();
        fcntl_setfd(&device, FdFlags::CLOEXEC).unwrap();
        let written = Arc::<Mutex<Vec<u8>>>::default();
        let (mut screen, log) = (master.try_clone().unwrap(), written.clone());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut chunk) {
                log.lock().unwrap().extend(&chunk[..count]);
            }
        });
        Self { device, keyboard: master, written }
    }

    pub fn stdio(&self) -> Stdio {
        self.device.try_clone().unwrap().into()
    }

    pub fn name(&self) -> String {
        rustix::termios::ttyname(&self.device, Vec::new()).unwrap().into_string().unwrap()
    }

    /// Makes this the controlling terminal of `command`, and all three of its streams.
    pub fn control<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .stdin(self.stdio())
            .stdout(self.stdio())
            .stderr(self.stdio())
            .env("TERM", "xterm-256color");
        // SAFETY: both calls are safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                Ok(())
            })
        }
    }

    /// As Ctrl-S and Ctrl-Q do.
    pub fn take_output(&self, takes: bool) {
        tcflow(&self.device, if takes { Action::OOn } else { Action::OOff }).unwrap();
    }

    pub fn type_in(&self, keys: &str) {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
    }

    pub fn written(&self) -> String {
        String::from_utf8_lossy(&self.written.lock().unwrap()).into_owned()
    }

    #[track_caller]
    pub fn await_text(&self, text: &str) {
        super::wait::until_eq(
            || Some(self.written()).filter(|written| !written.contains(text)),
            None,
        );
    }
}
