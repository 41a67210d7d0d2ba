<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d %level %X{sluice.id} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.sluice" level="info"/>
  <root level="error">
    <appender-ref ref="console"/>
  </root>
</configuration>
