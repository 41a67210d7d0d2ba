package dev.sluice.spring;

import dev.sluice.common.SluiceException;
import dev.sluice.common.TaskType;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.MethodIntrospector.MetadataLookup;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import tools.jackson.core.type.TypeReference;

/** Finds an application's {@link TaskHandler} methods, and the task type of each. */
final class HandlerFinder {
    private static final MetadataLookup<TaskHandler> ANNOTATION =
            method -> AnnotatedElementUtils.findMergedAnnotation(method, TaskHandler.class);

    private final ConfigurableListableBeanFactory beans;

    HandlerFinder(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Goes by the beans' classes, so it finds lazy beans too, and creates only those that are handlers. */
    List<HandlerMethod> find() {
        List<HandlerMethod> found = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> beanClass = AutoProxyUtils.determineTargetClass(beans, name);
            if (beanClass != null && !ScopedProxyUtils.isScopedTarget(name)) {
                MethodIntrospector.selectMethods(beanClass, ANNOTATION)
                        .forEach((method, annotation) -> found.add(handler(name, beanClass, method, annotation)));
            }
        }
        return found;
    }

    private HandlerMethod handler(String bean, Class<?> beanClass, Method method, TaskHandler annotation) {
        try {
            HandlerMethod.check(beanClass, method);
            Type payload = GenericTypeResolver.resolveType(method.getGenericParameterTypes()[0], beanClass);
            String name = annotation.type().isEmpty() ? null : resolve(annotation.type());
            return new HandlerMethod(beans.getBean(bean), method, type(resolve(annotation.queue()), name, payload));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new SluiceException(
                    "@TaskHandler " + beanClass.getName() + "." + method.getName() + ": " + e.getMessage(), e);
        }
    }

    private String resolve(String text) {
        return Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), text);
    }

    private TaskType<?> type(String queue, @Nullable String name, Type payload) {
        for (String bean : beans.getBeanNamesForType(TaskType.class)) {
            TaskType<?> declared = (TaskType<?>) beans.getBean(bean);
            if (declared.queue().equals(queue) && Objects.equals(declared.name(), name)) {
                checkFits(bean, payload);
                return declared;
            }
        }
        if (payload.equals(byte[].class)) {
            return TaskType.bytes(queue, name);
        }
        // Not the application's mapper: a publisher's TaskType.json would not have written with it.
        return TaskType.json(queue, name, new TypeReference<Object>() {
            @Override
            public Type getType() {
                return payload;
            }
        });
    }

    private void checkFits(String bean, Type payload) {
        ResolvableType given = beans.containsBeanDefinition(bean)
                ? beans.getMergedBeanDefinition(bean).getResolvableType().getGeneric(0)
                : ResolvableType.NONE;
        if (given.resolve() != null && !ResolvableType.forType(payload).isAssignableFrom(given)) {
            throw new IllegalArgumentException(
                    "it takes " + payload.getTypeName() + ", but the TaskType bean " + bean + " gives " + given);
        }
    }
}
