package dev.sluice.admin.internal.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorKindTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            order 4711 took 2.5s, balance -3.                     | order # took #, balance #.
            no user 3f2b8c1e-aaaa-4bbb-8ccc-dddddddddddd          | no user #
            commit deadbeef is gone                               | commit # is gone
            customer cus_NffrFeUfNVqHib has no card               | customer # has no card
            bounced: ann.lee+x@example.com                        | bounced: #
            cannot reach 10.0.0.7:5432 at 2025-03-01T03:00:00Z    | cannot reach # at #
            rows [1, 2, 3] are locked                             | rows [#] are locked
            cannot read /data/img-12.png                          | cannot read /data/#
            task the-id of the-key failed                         | task # of # failed
            aws.s3.S3Exception: Access Denied (Status Code: 403)  | aws.s3.S3Exception: Access Denied (Status Code: #)
            java.lang.NullPointerException at sendInvoiceByMail   | java.lang.NullPointerException at sendInvoiceByMail
            订单123超时                                            | 订单#超时
            """)
    void idsAndNumbersGoAndTheWordsStay(String error, String pattern) {
        assertThat(ErrorKind.patternOf(error, "the-id", "the-key")).isEqualTo(pattern);
    }
}
