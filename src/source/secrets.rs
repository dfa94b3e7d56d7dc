//! Keeps passwords out of whatever is shown or saved.

const MASK: &str = "***";
/// What the names of secret parameters end in, as in `?user=admin&pwd=...` or GStreamer's `user-pw=...`.
const SECRET_KEYS: [&str; 9] = ["auth", "key", "pas", "pass", "passwd", "password", "pw", "pwd", "token"];

/// `text` with a mask over the password of each URL, and over the value of each secret parameter.
pub(crate) fn without_secrets(text: &str) -> String {
    text.split_inclusive(char::is_whitespace).map(|word| without_values(&without_password(word))).collect()
}

/// A password may hold any character, so all up to the last `@` is taken for it.
fn without_password(word: &str) -> String {
    let masked = || {
        let (scheme, rest) = word.split_once("://")?;
        let (credentials, address) = rest.rsplit_once('@')?;
        Some(format!("{scheme}://{}:{MASK}@{address}", credentials.split_once(':')?.0))
    };
    masked().unwrap_or_else(|| word.into())
}

fn without_values(word: &str) -> String {
    let is_end = |c: char| c == '&' || c.is_whitespace();
    let masked = |parameter: &str| {
        let is_secret = |&(at, _): &(usize, &str)| {
            SECRET_KEYS.iter().any(|key| parameter[..at].to_lowercase().ends_with(key))
        };
        match parameter.match_indices('=').find(is_secret) {
            Some((at, _)) => {
                format!("{}={MASK}{}", &parameter[..at], parameter.matches(is_end).collect::<String>())
            }
            None => parameter.into(),
        }
    };
    word.split_inclusive(is_end).map(masked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_are_masked_wherever_cameras_take_them() {
        for (text, shown) in [
            ("rtsp://admin:p@s/s@cam:554/1", "rtsp://admin:***@cam:554/1"),
            ("cannot open 'http://a:b@c' now", "cannot open 'http://a:***@c' now"),
            ("http://cam/video.cgi?user=a&PWD=b=c&rate=5", "http://cam/video.cgi?user=a&PWD=***&rate=5"),
            ("rtsp://cam/user=a_password=b_channel=1", "rtsp://cam/user=a_password=***"),
            (
                "rtspsrc user-pw=b location=rtsp://a:b@c ! x",
                "rtspsrc user-pw=*** location=rtsp://a:***@c ! x",
            ),
            ("http://guest@cam:81/stream?size=5", "http://guest@cam:81/stream?size=5"),
        ] {
            assert_eq!(without_secrets(text), shown);
        }
    }
}
