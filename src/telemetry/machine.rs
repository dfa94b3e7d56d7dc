//! What the machine is called.

use std::sync::LazyLock;

/// The CPU's name. Arm chips state only their cores' designs, as in `4x Cortex-A76 + 4x Cortex-A55`.
pub fn cpu_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let mut system = sysinfo::System::new();
        system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
        let names_cores = cfg!(all(target_os = "linux", any(target_arch = "aarch64", target_arch = "arm")));
        name_of(system.cpus().iter().map(|cpu| cpu.brand().trim()).collect(), names_cores)
    });
    &NAME
}

fn name_of(mut brands: Vec<&str>, names_cores: bool) -> String {
    brands.retain(|brand| !brand.is_empty());
    match brands.first() {
        None => std::env::consts::ARCH.into(),
        Some(&chip) if !names_cores => chip.into(),
        Some(_) => {
            // Arm's own names then run from the biggest core to the smallest.
            brands.sort_by_key(|brand| std::cmp::Reverse(*brand));
            let clusters =
                brands.chunk_by(PartialEq::eq).map(|cores| format!("{}x {}", cores.len(), cores[0]));
            clusters.collect::<Vec<_>>().join(" + ")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arm_cores_are_counted_by_design_and_other_chips_keep_their_names() {
        let (big, little) = ("Cortex-A76", "Cortex-A55");
        assert_eq!(name_of(vec![big; 4], true), "4x Cortex-A76");
        assert_eq!(name_of(vec![little, big, big, little, little], true), "2x Cortex-A76 + 3x Cortex-A55");
        assert_eq!(name_of(vec!["Apple M2"; 8], false), "Apple M2");
        assert_eq!(name_of(vec![""; 2], true), std::env::consts::ARCH);
    }
}
