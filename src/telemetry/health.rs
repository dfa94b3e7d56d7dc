//! The CPU's load, clock and temperature, and whether it is being held back. All but the load are Linux's alone.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde::Serialize;

/// The load is that between two readings, and some sensors are slow to answer.
const INTERVAL: Duration = Duration::from_millis(500);
/// What the thermal zones and the hardware monitors of CPUs have in their names.
const CPU_SENSORS: [&str; 8] = ["cpu", "soc", "core", "cluster", "pkg", "package", "k10temp", "zenpower"];
/// In a Raspberry Pi's `get_throttled`: the voltage is low now; the clock is capped, throttled or at its soft limit now.
const UNDER_VOLTAGE: u32 = 0b1;
const SLOWED: u32 = 0b1110;

/// Why the CPU is being slowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Throttle {
    /// It is too hot.
    Heat,
    /// Its supply's voltage is too low.
    Power,
}

/// How the CPU is doing, as far as the system says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct Health {
    /// How busy all cores are, with any program.
    pub load_percent: Option<f64>,
    /// The clock of the fastest core.
    pub clock_mhz: Option<f64>,
    /// The most that any core can do.
    pub max_clock_mhz: Option<f64>,
    /// The hottest of its sensors.
    pub temperature_c: Option<f64>,
    /// Whether it is being slowed.
    pub throttled: Option<Throttle>,
}

impl Health {
    /// The mean load and clock of `samples`, and the worst of the rest.
    pub(super) fn over(samples: impl Iterator<Item = Self> + Clone) -> Self {
        let all = |field: fn(Self) -> Option<f64>| samples.clone().filter_map(field);
        let mean =
            |field| Some(all(field).sum::<f64>() / all(field).count() as f64).filter(|mean| mean.is_finite());
        Self {
            load_percent: mean(|each| each.load_percent).map(f64::round),
            clock_mhz: mean(|each| each.clock_mhz).map(f64::round),
            max_clock_mhz: all(|each| each.max_clock_mhz).reduce(f64::max),
            temperature_c: all(|each| each.temperature_c).reduce(f64::max),
            throttled: samples.clone().filter_map(|each| each.throttled).max(),
        }
    }

    pub(crate) fn clock(&self) -> Option<String> {
        let most = self.max_clock_mhz.map(|most| format!(" of {most:.0}")).unwrap_or_default();
        self.clock_mhz.map(|clock| format!("{clock:.0}{most} MHz"))
    }

    pub(crate) fn temperature(&self) -> Option<String> {
        self.temperature_c.map(|degrees| format!("{degrees:.0} °C"))
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts =
            [self.load_percent.map(|load| format!("{load:.0}% load")), self.clock(), self.temperature()];
        f.write_str(&crate::text::list(parts.into_iter().flatten()))
    }
}

pub(crate) struct Sensors {
    /// Where the system's `sys` folder is.
    root: PathBuf,
    system: sysinfo::System,
    last_reading: Option<Instant>,
    /// Intel counts the times that a package was throttled.
    throttle_count: Option<f64>,
}

impl Default for Sensors {
    fn default() -> Self {
        Self::under("/".into())
    }
}

impl Sensors {
    pub fn under(root: PathBuf) -> Self {
        Self { root, system: sysinfo::System::new(), last_reading: None, throttle_count: None }
    }

    /// A new reading, if one is due.
    pub fn poll(&mut self) -> Option<Health> {
        if self.last_reading.is_some_and(|last| last.elapsed() < INTERVAL) {
            return None;
        }
        self.system.refresh_cpu_usage();
        let has_load = self.last_reading.replace(Instant::now()).is_some();
        let policies = self.folders("sys/devices/system/cpu/cpufreq");
        let highest =
            |file: &str| policies.iter().filter_map(|policy| number(&policy.join(file))).reduce(f64::max);
        Some(Health {
            load_percent: has_load.then(|| self.system.global_cpu_usage().into()),
            clock_mhz: highest("scaling_cur_freq").map(|kilohertz| kilohertz / 1e3),
            max_clock_mhz: highest("cpuinfo_max_freq").map(|kilohertz| (kilohertz / 1e3).round()),
            temperature_c: self.temperature(),
            throttled: self.throttle(),
        })
    }

    fn temperature(&self) -> Option<f64> {
        let zones = self.named("sys/class/thermal", "type", &CPU_SENSORS).map(|zone| zone.join("temp"));
        let monitors =
            self.named("sys/class/hwmon", "name", &CPU_SENSORS).map(|monitor| monitor.join("temp1_input"));
        zones
            .chain(monitors)
            .filter_map(|file| number(&file))
            .reduce(f64::max)
            .map(|thousandths| thousandths / 1e3)
    }

    fn throttle(&mut self) -> Option<Throttle> {
        // The firmware's folder is named after the chip's bus, which differs between models.
        let buses =
            self.folders("sys/devices/platform").into_iter().filter(|bus| name_of(bus).starts_with("soc"));
        let files = buses.map(|bus| bus.join(format!("{}:firmware/get_throttled", name_of(&bus))));
        let firmware = files
            .filter_map(|file| u32::from_str_radix(fs::read_to_string(file).ok()?.trim(), 16).ok())
            .next()
            .unwrap_or(0);
        let is_set = |file: PathBuf| number(&file) > Some(0.0);
        let has_alarm = self
            .named("sys/class/hwmon", "name", &["rpi_volt"])
            .any(|monitor| is_set(monitor.join("in0_lcrit_alarm")));
        let is_cooled = self
            .named("sys/class/thermal", "type", &["cpufreq", "processor"])
            .any(|cooler| is_set(cooler.join("cur_state")));
        let count =
            number(&self.root.join("sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_count"));
        let has_counted =
            std::mem::replace(&mut self.throttle_count, count).is_some_and(|before| count > Some(before));
        if firmware & UNDER_VOLTAGE != 0 || has_alarm {
            return Some(Throttle::Power);
        }
        (firmware & SLOWED != 0 || is_cooled || has_counted).then_some(Throttle::Heat)
    }

    fn folders(&self, parent: &str) -> Vec<PathBuf> {
        fs::read_dir(self.root.join(parent))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect()
    }

    /// The folders in `parent` whose `label` file has one of `words` in it.
    fn named<'a>(
        &self,
        parent: &str,
        label: &'a str,
        words: &'a [&str],
    ) -> impl Iterator<Item = PathBuf> + use<'a> {
        self.folders(parent).into_iter().filter(move |folder| {
            let name = fs::read_to_string(folder.join(label)).unwrap_or_default().to_lowercase();
            words.iter().any(|word| name.contains(word))
        })
    }
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}

fn number(file: &Path) -> Option<f64> {
    fs::read_to_string(file).ok()?.trim().parse().ok()
}
