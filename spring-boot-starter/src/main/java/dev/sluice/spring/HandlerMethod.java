package dev.sluice.spring;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.TypeOptions;
import dev.sluice.consumer.Worker;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** One {@link TaskHandler} method, called through its bean's proxy so that advice such as transactions applies. */
final class HandlerMethod {
    private final Object bean;
    private final Method method;
    private final TaskType<?> type;

    HandlerMethod(Object bean, Method method, TaskType<?> type) {
        this.bean = bean;
        this.method = AopUtils.selectInvocableMethod(method, bean.getClass());
        this.type = type;
        ReflectionUtils.makeAccessible(this.method);
    }

    /** Refuses a method that cannot be called, or whose return would not mean that its work is done. */
    static void check(Class<?> beanClass, Method method) {
        Class<?>[] parameters = method.getParameterTypes();
        boolean withContext = parameters.length == 2 && parameters[1] == TaskContext.class;
        if (!(parameters.length == 1 || withContext) || parameters[0] == TaskContext.class) {
            throw new IllegalArgumentException("it must take the payload and, optionally, a TaskContext after it");
        }
        if (returnsStage(method)) {
            return;
        }
        Class<?> returned = method.getReturnType();
        if (Future.class.isAssignableFrom(returned)
                || Flow.Publisher.class.isAssignableFrom(returned)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned) != null
                || AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(beanClass, Async.class)) {
            throw new IllegalArgumentException(
                    "its task would succeed before its work is done; block, or return a CompletionStage");
        }
        if (returned == Object.class) {
            throw new IllegalArgumentException("an Object could be unfinished work; declare what it returns");
        }
    }

    TaskType<?> type() {
        return type;
    }

    void register(Worker.Builder worker, Consumer<TypeOptions> options) {
        if (returnsStage(method)) {
            worker.handleAsync(type, this::start, options);
        } else {
            worker.handle(type, this::run, options);
        }
    }

    private static boolean returnsStage(Method method) {
        return CompletionStage.class.isAssignableFrom(method.getReturnType());
    }

    private CompletionStage<?> start(Object payload, TaskContext task) throws Exception {
        return (CompletionStage<?>) Objects.requireNonNull(call(payload, task), "the handler returned a null stage");
    }

    private void run(Object payload, TaskContext task) throws Exception {
        Object result = call(payload, task);
        if (result != null) {
            task.result(result);
        }
    }

    private @Nullable Object call(Object payload, TaskContext task) throws Exception {
        try {
            return method.getParameterCount() == 1 ? method.invoke(bean, payload) : method.invoke(bean, payload, task);
        } catch (InvocationTargetException e) {
            // The worker must see a Verdict or an OutOfMemoryError as itself.
            ReflectionUtils.rethrowException(e.getTargetException());
            throw e;
        }
    }
}
