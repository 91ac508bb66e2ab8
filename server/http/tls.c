#include "server/http/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/file.h"

DEFINE_CLEANUP(BIO *, BIO_free)
DEFINE_CLEANUP(X509 *, X509_free)
DEFINE_CLEANUP(EVP_PKEY *, EVP_PKEY_free)

static int check_pair(int *days_left, const char *chain, const char *key, struct error *err)
{
	CLEANUP(BIO_free) BIO *chain_text = BIO_new_mem_buf(chain, -1);
	CLEANUP(BIO_free) BIO *key_text = BIO_new_mem_buf(key, -1);
	/* With a passphrase given, OpenSSL asks for none at the terminal. */
	CLEANUP(X509_free) X509 *certificate = PEM_read_bio_X509(chain_text, NULL, NULL, "");
	CLEANUP(EVP_PKEY_free) EVP_PKEY *secret = PEM_read_bio_PrivateKey(key_text, NULL, NULL, "");
	bool matches = certificate && secret && X509_check_private_key(certificate, secret) == 1;
	ERR_clear_error();
	if (!matches)
		return error_set(err, ERR_INPUT, "%s",
				 !certificate ? "the certificate is not PEM"
				 : !secret    ? "the key is not PEM, or has a passphrase"
					      : "the key is not that of the first certificate");
	int days = 0, seconds = 0;
	ASN1_TIME_diff(&days, &seconds, NULL, X509_get0_notAfter(certificate));
	if (days_left)
		*days_left = seconds < 0 ? days - 1 : days;
	return 0;
}

int tls_check(int *days_left, const struct settings *settings, const char *key, struct vault *vault,
	      struct error *err)
{
	const json_t *tls = json_at(settings->json, key);
	if (!tls)
		return 0;
	auto_buf struct buf chain = BUF_INIT(MIB);
	auto_secret char *secret = NULL;
	if (file_read(&chain, json_text(tls, "certificate"), err) < 0 ||
	    vault_get(vault, json_text(tls, "key"), &secret, err) < 0 ||
	    check_pair(days_left, buf_text(&chain), secret, err) < 0)
		return error_wrap(err, "%s", key);
	return 1;
}
